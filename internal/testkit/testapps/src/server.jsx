import {renderToString} from 'react-dom/server';
import {Page} from './page.jsx';

/** @param {import('./shop.js').View} view */
export const renderView = view =>
  `<div id="app">${renderToString(<Page served={view} />)}</div>` +
  `<script id="served" type="application/json">${JSON.stringify(view)}</script>`;
