// A program's resources, before they are written in a language.
import type { Kind } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import type { Report } from "./remarks";
import type { Scope } from "./scope";
import type { Shapes } from "./shapes";

export interface Declaration {
  /** A component's kind, or a Kubernetes Secret. */
  kind: Kind | "secret";
  pulumiName: string;
  /** Present if another resource refers to it. */
  variable?: string;
  /** Data, with Code among it. */
  args: Arguments;
  /** The same, with a Cast around what TypeScript's types refuse. */
  typed: unknown;
  /** Whether the custom resource must name no service account. */
  hasVendorsAccount?: boolean;
  report: Report;
}

export type Writer = (declarations: Declaration[], scope: Scope, shapes: Shapes) => string;
