export { button, element, failure, find, onClick, saveFile } from '../../output/theme/assets/dom.js';
