import type { ComponentType } from "preact";
import { AcrossDevices } from "./across_devices";
import { AcrossSizes } from "./across_sizes";
import { BestSoFar } from "./best_so_far";
import { Code } from "./code";
import { Comparisons } from "./comparison";
import { Counters, Roofline } from "./counters";
import { HeatMap } from "./heat_map";
import { History } from "./history";
import { Importance } from "./importance";
import { TimeAgainstOccupancy } from "./occupancy";
import { Pins } from "./pins";
import type { SectionProps } from "./section";
import { TrialTable } from "./trial_table";
import { Trust } from "./trust";
import { Verdict } from "./verdict";

/** In the order of a reader's questions: what won, why, can it be trusted, how to use it. */
export const sections: ComponentType<SectionProps>[] = [
  Verdict,
  Pins,
  Counters,
  Roofline,
  HeatMap,
  TimeAgainstOccupancy,
  Importance,
  Trust,
  BestSoFar,
  Code,
  AcrossSizes,
  AcrossDevices,
  Comparisons,
  TrialTable,
  History,
];
