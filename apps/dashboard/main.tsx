import { render } from 'preact';
import { takeTokenFromLink } from './data/token.js';
import { App } from './shell/app.js';
import { applyTheme } from './shell/theme.js';
import './styles/theme.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/table.css';
import './styles/fleet.css';
import './styles/cluster.css';
import './styles/fit.css';

takeTokenFromLink();
addEventListener('hashchange', takeTokenFromLink);
applyTheme();
render(<App />, document.getElementById('app')!);
