import { Kubernetes } from "../../../sdk/clients/kubernetes";
import { ClusterWorld } from "../../../sdk/lifecycle/clusterWorld";
import { eventually, PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { deployment, pod } from "../support/liveObjects";
import { goal } from "../support/observations";

jest.setTimeout(PATIENCE_MS);

const api = useApiServer();

test("pods are removed with one request each, however far the watch lags", async () => {
  const objects = [deployment(), pod("orders", "taskmanager")];
  api().put(...objects);
  const world = new ClusterWorld(new Kubernetes({ kubeconfig: api().kubeconfig() }), { progress: () => {} });
  const looks = jest.spyOn(world, "observe");
  const removal = world.removePods(goal().place);
  await eventually(() => expect(looks.mock.calls.length).toBeGreaterThan(4));
  for (const object of objects) api().remove(object);
  await removal;
  world.close();
  expect([api().count("patch deployments"), api().count("delete pods")]).toEqual([1, 1]);
});
