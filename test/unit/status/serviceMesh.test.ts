import { fixForServiceMesh } from "../../../sdk/status/serviceMesh";

const REFUSED = "curl: (7) Failed to connect to jars port 443\nhttps://jars/a.jar cannot be fetched.\n";
const NOT_FOUND = "curl: (22) The requested URL returned error: 404\nhttps://jars/a.jar cannot be fetched.\n";

function fixFor(log, { sidecars = [], nativeSidecars = [], runAsUser = 9999 }) {
  const named = (names) => names.map((name) => ({ name }));
  const initContainers = [...named(nativeSidecars), { name: "flink-files", securityContext: { runAsUser } }];
  const containers = named([...sidecars, "flink-main-container"]);
  return fixForServiceMesh({ spec: { initContainers, containers } }, "flink-files", log);
}

test.each(["istio", "linkerd"])(
  "a fetch that cannot connect before the proxy of %s has started names the fix",
  (mesh) => {
    expect(fixFor(REFUSED, { sidecars: [`${mesh}-proxy`] })).toContain(`serviceMesh: "${mesh}"`);
  },
);

test.each([
  ["there is no mesh", REFUSED, { sidecars: ["logs"] }],
  ["its proxy is a native sidecar", REFUSED, { nativeSidecars: ["istio-proxy"] }],
  ["the fetch goes past its proxy already", REFUSED, { sidecars: ["istio-proxy"], runAsUser: 1337 }],
  ["the server has answered", NOT_FOUND, { sidecars: ["istio-proxy"] }],
])("a mesh is not blamed if %s", (_, log, pod) => expect(fixFor(log, pod)).toBeUndefined());
