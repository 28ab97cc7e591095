import {hydrateRoot} from 'react-dom/client';
import {Page} from './page.jsx';

hydrateRoot(document.getElementById('app'), <Page served={JSON.parse(document.getElementById('served').text)} />);
