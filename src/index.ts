export { renderTemplate } from './template/index.ts';
