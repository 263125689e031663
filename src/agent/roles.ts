import type { Role } from "../tools/tool.ts";

/** A role sees its own tools, the verifier those of every role, and an outside client all. */
export function isShown({ roles }: { roles: string[] }, role: Role | "client"): boolean {
  return role === "client" || roles.includes(role) || (role === "verifier" && roles.length > 0);
}
