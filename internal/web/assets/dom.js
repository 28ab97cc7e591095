// These live in the report's script, which must stand alone.
export { element, find, onClick } from '../../report/assets/report.js';
