import { defineConfig } from "vitest/config";

const limits = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      // Most of these wait on other processes, so there are more files at once than cores.
      {
        test: {
          ...limits,
          name: "headless",
          include: ["test/**/*.test.ts"],
          exclude: ["test/editor/**", "**/node_modules/**"],
          maxWorkers: "150%",
          sequence: { groupOrder: 0 },
        },
      },
      // An editor and its browser need the machine to themselves.
      {
        test: {
          ...limits,
          name: "editor",
          include: ["test/editor/**/*.test.ts"],
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
