import type { Rule } from "../rule.ts";
import { hiddenProcess } from "./hidden.ts";
import { shellHistory } from "./history.ts";
import { injection } from "./injection.ts";
import { wrongParent } from "./parents.ts";
import { oddSocket } from "./sockets.ts";

export const rules: Rule[] = [hiddenProcess, injection, wrongParent, oddSocket, shellHistory];
