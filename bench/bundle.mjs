// Node 20 can't run TypeScript. The floor is bundled as wh is, so that it pays no more than wh to start.
import { bundleModules } from '../scripts/bundle.mjs';

await bundleModules({ main: 'bench/main.ts', 'floor-process': 'bench/floor-process.ts' }, 'target/bench');
