// Draws the survey's table of sites.

import { find } from '../../theme/assets/dom.js';
import { rowSource } from '../../theme/assets/query.js';
import { Table } from '../../theme/assets/table.js';

const sites = JSON.parse(find('#sites-data', Element).textContent ?? '');
new Table(find('#sites', HTMLElement), { name: 'sites', label: 'Sites', pageRows: 500, source: rowSource(sites) }).refresh();
