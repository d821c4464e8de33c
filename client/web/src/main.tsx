import { render } from "preact";

import { App } from "./App";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/room.css";
import { applyTheme } from "./ui/theme";

applyTheme();
render(<App />, document.getElementById("app") ?? document.body);
