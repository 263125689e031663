export { bisect } from "../evidence/bisect.ts";
