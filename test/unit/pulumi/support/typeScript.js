// Lets a process that a test has started load the library's sources, as `dist` may be missing or stale.
const { transformFileSync } = require("@swc/core");

const options = { jsc: { target: "es2022" }, module: { type: "commonjs", ignoreDynamic: true } };
require.extensions[".ts"] = (loaded, file) => loaded._compile(transformFileSync(file, options).code, file);
