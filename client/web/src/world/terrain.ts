/** The cells of the sectors that the world's feeds have shown. */

import type { WatchWorldResponse } from "../api/gen/sweepers/v1/world_pb";
import type { Coordinates } from "../board/cells";
import { SIDE, sectorKey, sectorOf } from "./sectors";

/** Sectors that have left the view are kept, so that going back shows no gap. The oldest go first. */
const MAX_SECTORS = 256;

export interface KnownSector extends Coordinates {
  version: bigint;
  /** Row by row. */
  tiles: string[];
  /** Whom it is credited to, if it was cleared while a feed showed it. Otherwise 0. */
  creditedId: bigint;
}

export class Terrain {
  private readonly sectors = new Map<number, KnownSector>();

  /** Applies a feed's message, and returns the cells that its changes have uncovered. */
  apply({ sectors, changes }: WatchWorldResponse): Coordinates[] {
    for (const { x, y, version, rows } of sectors) {
      const key = sectorKey({ x, y });
      const known = this.sectors.get(key);
      this.sectors.delete(key);
      // A new feed may begin just behind the one that it replaces.
      const isBehind = known !== undefined && known.version >= version;
      this.sectors.set(
        key,
        isBehind ? known : { x, y, version, tiles: Array.from(rows.join("")), creditedId: 0n },
      );
    }
    for (const key of [...this.sectors.keys()].slice(0, -MAX_SECTORS)) {
      this.sectors.delete(key);
    }
    const uncovered: Coordinates[] = [];
    for (const change of changes) {
      const sector = this.sector(change);
      if (!sector || sector.version >= change.version) {
        continue;
      }
      sector.version = change.version;
      sector.creditedId ||= change.creditedId;
      for (const { x, y, cells } of change.cells) {
        for (let offset = 0; offset < cells.length; offset++) {
          sector.tiles[y * SIDE + x + offset] = cells.charAt(offset);
          uncovered.push({ x: sector.x * SIDE + x + offset, y: sector.y * SIDE + y });
        }
      }
    }
    return uncovered;
  }

  sector(id: Coordinates): KnownSector | undefined {
    return this.sectors.get(sectorKey(id));
  }

  /** What a cell shows, unless its sector is locked or has not been loaded. */
  tile(cell: Coordinates): string | undefined {
    const sector = this.sector(sectorOf(cell));
    return sector?.tiles[(cell.y - sector.y * SIDE) * SIDE + cell.x - sector.x * SIDE];
  }
}
