const layer = (name, mayImport) => ({
  name: `${name}-layer`,
  severity: "error",
  from: { path: `^src/${name}/` },
  to: { path: "^src/", pathNot: `^src/(${[name, ...mayImport].join("|")})/` },
});

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    layer("core", []),
    layer("formats", ["core"]),
    layer("host", ["core", "formats"]),
    layer("agents", ["core", "host"]),
    layer("engine", ["core", "formats", "host", "agents"]),
    layer("mcp", ["core", "engine"]),
    layer("compat", ["core", "host"]),
    layer("cli", ["core", "engine", "mcp", "compat"]),
    layer("vscode", ["core", "engine", "compat", "webview"]),
    layer("webview", ["core/views"]),
    {
      name: "only-types-cross-the-webview-boundary",
      severity: "error",
      from: { path: "^src/(webview|vscode)/" },
      to: { path: "^src/webview/", pathNot: "^src/$1/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "the-webview-knows-only-view-types",
      severity: "error",
      from: { path: "^src/webview/" },
      to: { path: "^src/core/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "pure-layers-use-no-node",
      severity: "error",
      from: { path: "^src/(core|formats|webview)/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "front-ends-decide-nothing",
      severity: "error",
      from: { path: "^src/(cli|mcp|vscode)/" },
      to: {
        path: "^src/core/",
        pathNot: "^src/core/(views/|errors|text)",
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "compat-knows-nothing-of-runs",
      severity: "error",
      from: { path: "^src/compat/" },
      to: { path: "^src/(core|host)/", pathNot: "^src/(core/(errors|text)|host/(lease|text-file))\\.ts$" },
    },
    {
      name: "front-ends-use-one-door-to-compat",
      severity: "error",
      from: { pathNot: "^src/compat/" },
      to: { path: "^src/compat/", pathNot: "^src/compat/runtime-state\\.ts$" },
    },
    {
      name: "only-the-extension-knows-the-editor",
      severity: "error",
      from: { pathNot: "^src/vscode/" },
      to: { path: "(^|/)vscode($|/index)", pathNot: "^src/" },
    },
    {
      name: "one-git-module",
      severity: "error",
      from: { pathNot: "^src/host/git/" },
      to: { path: "simple-git" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
