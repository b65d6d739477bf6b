// SPDX-License-Identifier: MIT

// The parts that a frame's time is split into. They add up to the frame.

import type { Capture } from './capture';
import type { Pattern } from './theme';

export interface Part extends Pattern {
  name: string;
  meaning: string;
  ns: (row: number) => number;
}

const LIMITS: [key: string, name: string, ink: Pattern['ink'], meaning: string][] = [
  ['APP', 'app', 'plain', "The program; and Mesa's GL front end, if the CPU was not sampled"],
  ['FRONTEND', 'frontend', 'steps', "Mesa's GL front end"],
  ['GUEST_DRIVER', 'guest-driver', 'level', "The virgl driver's own work"],
  ['HOST_CPU', 'host-cpu', 'rising', "The host's decoding and GL driver"],
  ['GPU', 'gpu', 'dots', 'Rendering'],
  ['COMPILE', 'compile', 'crossed', 'Compiling and linking shaders'],
  ['UPLOAD', 'upload', 'upright', 'Sending data to the host'],
  ['READBACK', 'readback', 'grid', 'Fetching data from the host'],
  ['SYNC', 'sync', 'falling', 'Waiting while the host has no work'],
  ['PRESENT', 'present', 'dashes', 'Getting the image to the window'],
  ['IDLE', 'idle', 'blocks', 'Off the CPU, outside the driver'],
  ['STARVED', 'starved', 'sparse', 'Ready to run, with no CPU to run on'],
  ['UNKNOWN', 'unknown', 'dense', 'Waiting for a side that was not measured'],
];

/** Without a guest's waits, all that is known is the time inside the calls. */
function oneSidedParts(capture: Capture): Part[] {
  const onHost = capture.data.summary.sides === 'host';
  const cpu = capture.frames.column(onHost ? 'host_ns' : 'guest_ns');
  const inside = (row: number): number => Math.min(Math.max(cpu[row], 0), capture.frameNs(row));

  return [
    {
      name: onHost ? 'host CPU' : 'CPU in calls',
      meaning: onHost ? "The host's decoding and GL driver" : 'CPU time inside the profiled calls',
      colour: 'host-cpu',
      ink: 'rising',
      ns: inside,
    },
    {
      name: 'the rest',
      meaning: 'The rest of the frame',
      colour: 'idle',
      ink: 'plain',
      ns: (row) => capture.frameNs(row) - inside(row),
    },
  ];
}

export function isOneSided(capture: Capture): boolean {
  return ['host', 'apitrace'].includes(capture.data.summary.sides);
}

export function partsOf(capture: Capture): Part[] {
  if (isOneSided(capture)) return oneSidedParts(capture);

  return LIMITS.flatMap(([key, name, ink, meaning]) => {
    const shares = capture.frames.column(`share_${key}`);
    const part: Part = { name, meaning, colour: name, ink, ns: (row) => shares[row] };

    return shares.some((ns) => ns > 0) ? [part] : [];
  });
}
