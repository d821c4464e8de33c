import { defineConfig } from "vitest/config";

export default defineConfig({
  build: {
    // The server embeds this folder, which is committed so that building it needs only Rust.
    outDir: "../../server/page",
    emptyOutDir: true,
    target: ["es2022", "safari16"],
    modulePreload: false,
    // The content security policy allows no data URLs.
    assetsInlineLimit: 0,
  },
  // `npm run dev` passes calls on to a server on its usual port.
  server: { proxy: { "^/sweepers\\.v1\\.": "http://127.0.0.1:50051" } },
  test: { testTimeout: 60_000, hookTimeout: 60_000, fileParallelism: false },
});
