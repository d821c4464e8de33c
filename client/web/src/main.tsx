import { render } from "preact";

import { App } from "./App";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/records.css";
import "./styles/room.css";
import "./styles/boards.css";
import { applyTheme } from "./ui/theme";

applyTheme();
render(<App />, document.getElementById("app") ?? document.body);
