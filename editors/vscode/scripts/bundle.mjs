// Bundles the extension into dist/extension.js.

import { build } from "esbuild";
import { extension } from "./folders.mjs";

const { metafile } = await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  sourcemap: true,
  metafile: true,
});

/** The folder of each package whose code is in the bundle. */
export const bundledPackages = new Set(
  Object.keys(metafile.inputs).flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
);
