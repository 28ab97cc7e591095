import {LitElement, html, nothing} from 'lit';
import {applyView, loadView} from './shop.js';

customElements.define('shop-card', class extends LitElement {
  render() {
    return html`<h1><slot name="title"></slot></h1><p><slot></slot></p>`;
  }
});

customElements.define('shop-page', class extends LitElement {
  static shadowRootOptions = {mode: 'closed'};
  static properties = {view: {state: true}};

  async firstUpdated() {
    applyView(this.view = await loadView());
  }

  render() {
    return !this.view ? nothing : html`<main>
      <img src="/assets/logo.png" alt="The shop's logo">
      <shop-card>${this.view.text}<span slot="title">${this.view.title}</span></shop-card>
      <ul>${this.view.links.map(link => html`<li><a href=${link.href}>${link.text}</a></li>`)}</ul>
    </main>`;
  }
});

document.getElementById('app').append(document.createElement('shop-page'));
