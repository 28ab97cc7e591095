import {createApp, h, onMounted, shallowRef} from 'vue';
import {applyView, loadView} from './shop.js';

createApp({
  setup() {
    const view = shallowRef();
    onMounted(async () => applyView(view.value = await loadView()));
    return () => view.value && h('main', [
      h('img', {src: '/assets/logo.png', alt: "The shop's logo"}),
      h('h1', view.value.title),
      h('p', view.value.text),
      h('ul', view.value.links.map(link => h('li', h('a', {href: link.href}, link.text)))),
    ]);
  },
}).mount('#app');
