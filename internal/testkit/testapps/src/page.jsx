import {useEffect, useState} from 'react';
import {applyView, loadView} from './shop.js';

/** @param {{served?: import('./shop.js').View}} props what the server rendered, if it did */
export function Page({served}) {
  const [view, setView] = useState(served);
  useEffect(() => {
    loadView().then(loaded => {
      setView(loaded);
      applyView(loaded);
    });
  }, []);
  return view && (
    <main>
      <img src="/assets/logo.png" alt="The shop's logo" />
      <h1>{view.title}</h1>
      <p>{view.text}</p>
      <ul>{view.links.map(link => <li key={link.href}><a href={link.href}>{link.text}</a></li>)}</ul>
    </main>
  );
}
