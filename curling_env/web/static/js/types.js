/**
 * The shapes of what the server sends. Lengths are sheet units, with the button at the origin and
 * y away from the thrower.
 *
 * @typedef {"coral" | "mint"} Team
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {team: Team}} Stone
 * @typedef {{angle: number, weight: number}} Shot
 * @typedef {{stones: Stone[], scoring: number[]}} House
 *
 * @typedef {object} Sheet
 * @property {number} sheet_width
 * @property {number} sheet_length
 * @property {number} top_edge
 * @property {number} stone_diameter
 * @property {number} delivery_y
 * @property {number} hog_line
 * @property {number} house_radius
 * @property {number} base_speed
 * @property {number} speed_per_weight
 * @property {number} min_weight
 * @property {number} max_angle
 * @property {number} deceleration
 *
 * @typedef {object} Rules Only the first two are always given.
 * @property {number} stones_per_team
 * @property {number} ends
 * @property {number} [free_guard_zone]
 * @property {boolean} [extra_ends]
 * @property {boolean} [hog_rule]
 * @property {object} [physics]
 *
 * @typedef {object} Position
 * @property {Rules} rules
 * @property {number} end
 * @property {Team} first
 * @property {number} thrown
 * @property {Record<Team, number>} score
 * @property {Stone[]} stones
 *
 * @typedef {object} Game
 * @property {Position} position
 * @property {(number | null)[]} ends Each finished end's points, positive for Coral.
 * @property {Team} to_throw
 * @property {Team} hammer
 * @property {Record<Team, number>} left
 * @property {number[]} scoring Indices into the position's stones.
 * @property {House | null} house How the stones lay, if the last throw finished an end.
 * @property {boolean} over
 * @property {Team | null} [forfeit]
 * @property {Team | null} winner
 * @property {number} turn
 * @property {number} seat
 *
 * @typedef {object} Path One stone's part in a throw.
 * @property {Team} team
 * @property {number[][]} keys Time, x, y and velocity, from which it slides straight and slows.
 * @property {number | null} out When it leaves play.
 *
 * @typedef {object} Logged A throw in a list of them.
 * @property {Team} team
 * @property {number} end
 * @property {number} turn
 * @property {number} seat
 * @property {Shot | null} shot
 * @property {number} knocked_out
 * @property {boolean} went_out
 * @property {"hog_rule" | "free_guard_zone" | null} rule_broken
 * @property {number | null} points
 *
 * @typedef {Logged & House & {duration: number, paths: Path[]}} Throw
 * @typedef {{throw: Throw, game: Game}} Step
 * @typedef {{name: string, agent: string | null}} Seat
 * @typedef {{id: string, sheet: Sheet, seats: Seat[], game: Game, log: Logged[]}} LocalGame
 * @typedef {{id: string, name: string, kind: string, doubtful: boolean}} Offer
 * @typedef {Seat & {status: "here" | "away" | "left", rematch: boolean}} RoomSeat
 *
 * @typedef {object} Room
 * @property {string} code
 * @property {"lobby" | "countdown" | "playing" | "over"} phase
 * @property {number | null} host
 * @property {(RoomSeat | null)[]} seats
 * @property {Game} game
 * @property {Record<Team | "draws", number>} series
 * @property {number} ready_in
 * @property {number | null} seconds
 * @property {{players: Record<Team, string>} | null} record
 *
 * @typedef {{angles: number[], weights: number[], values: number[][]}} ValueMap By angle, then weight.
 * @typedef {Record<Team | "draw", number>} Chances
 * @typedef {{agent: string, doubtful: boolean, unchecked: string}} Forecaster
 * @typedef {Forecaster & {best: Shot, purpose: string, for_points: boolean, chances: Chances, map: ValueMap}} Advice
 * @typedef {{index: number, team: Team, end: number, stone: number, cost: number, for_points: boolean, better: string}} Fault
 */
export {};
