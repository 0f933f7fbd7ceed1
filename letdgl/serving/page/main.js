// The page of a service that holds a run.

import { start } from "./frame.js";

start();
