import { mount } from 'svelte';
import './app.css';
import App from './shell/App.svelte';

mount(App, { target: document.body });
