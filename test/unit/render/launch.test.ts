import { restorePointer } from "../../../sdk/render/launchEdit";

test.each([
  ["s3://bucket/savepoint-1a2b-3c", "s3://bucket/savepoint-1a2b-3c/_metadata"],
  ["s3p://bucket/job/chk-7/", "s3p://bucket/job/chk-7/_metadata"],
  ["s3://bucket/savepoint-1a2b-3c/_metadata", "s3://bucket/savepoint-1a2b-3c/_metadata"],
  ["s3://bucket/renamed", "s3://bucket/renamed"],
  ["file:/data/savepoint-1a2b-3c", "file:/data/savepoint-1a2b-3c"],
  [undefined, undefined],
])("Flink is told to restore %s from %s", (restoreFrom, pointer) => {
  expect(restorePointer({ restoreFrom })).toBe(pointer);
});
