#!/usr/bin/env bash
# Rebuilds the dashboard's third-party files, which are committed so that users need no Node.js.
set -euo pipefail
vendor=$(cd "$(dirname "$0")/.." && pwd)/service/fifofit_service/dashboard/static/vendor
libraries=(preact@11.3.0 htm@3.1.1 uplot@1.6.32 @dagrejs/dagre@3.1.5 fflate@0.8.4)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
npm install --silent --prefix . esbuild "${libraries[@]}"

bundle() {
  node_modules/.bin/esbuild --bundle --minify --format=esm --legal-comments=none \
    --log-level=warning --outfile="$vendor/$1.min.js" <<<"$2"
}
bundle preact 'export { render } from "preact";
  export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
  export { html } from "htm/preact";'
bundle uplot 'export { default } from "uplot";'
bundle dagre 'export { Graph, layout } from "@dagrejs/dagre";'
bundle fflate 'export { Zip, ZipDeflate } from "fflate";'
cp node_modules/uplot/dist/uPlot.min.css "$vendor/uplot.min.css"

for library in "${libraries[@]}"; do
  printf '%s\n\n%s\n\n\n' "== $library ==" "$(cat "node_modules/${library%@*}/LICENSE")"
done >"$vendor/LICENSES.txt"
