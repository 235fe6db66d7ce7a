import "../support";
import { expectWholeLife } from "../support/quickstartLife";

test("a Python program takes a job through its life", () => expectWholeLife("python"));
