/**
 * The shapes of what the server sends. Lengths are sheet units, with the button at the origin and
 * y away from the thrower.
 *
 * @typedef {"coral" | "mint"} Team
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {team: Team}} Stone
 * @typedef {Record<string, number>} Shot An `angle` and a `weight`, or on ice an `angle`, a `speed` and a `turn`.
 * @typedef {{stones: Stone[], scoring: number[]}} House
 *
 * @typedef {{name: string, strength: number, up_to: number, stops: boolean}} Weight
 *
 * @typedef {object} FreeThrows Throws down the centre line of empty ice, from the lightest.
 * @property {number[]} strengths
 * @property {number[][][]} paths Points aside and ahead of the release, for a stone that curls right.
 * @property {number[]} reaches How far from the release each finishes.
 * @property {Weight[]} weights
 *
 * @typedef {object} Sheet A game, as the server describes it.
 * @property {string} game
 * @property {string} title
 * @property {object} physics Where it differs from the game's own.
 * @property {boolean} curls
 * @property {number} decimals Of a stone's place.
 * @property {string} unit Of length.
 * @property {number} width
 * @property {number} top
 * @property {number} near The least y that is drawn to scale.
 * @property {number} approach The length of the strip that stands for the ice before that.
 * @property {number} delivery
 * @property {number} hog_line
 * @property {number[]} lines Others that cross the sheet.
 * @property {number} house_radius
 * @property {number} stone_diameter
 * @property {{side: number, top: number, bottom: number}} in_play The limits of a stone's centre.
 * @property {{max_angle: number, strength: string, least: number, most: number}} shots
 * @property {Record<string, number[]>} hands Their errors of angle and strength, the steadiest first.
 * @property {boolean} normal_errors Whether those are standard deviations, or else even bounds.
 * @property {Rules} usual_rules
 * @property {string[]} fixed_rules
 * @property {FreeThrows} [free] The page asks for these by themselves.
 *
 * @typedef {object} Rules Only the first two are always given.
 * @property {number} stones_per_team
 * @property {number} ends
 * @property {string} [game]
 * @property {number} [free_guard_zone]
 * @property {boolean} [extra_ends]
 * @property {boolean} [hog_rule]
 * @property {boolean} [no_tick]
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
 * @property {number[][]} keys Time, x, y and velocity.
 * @property {number | null} out When it leaves play.
 * @property {number[]} [out_at] Where.
 *
 * @typedef {object} Logged A throw in a list of them.
 * @property {Team} team
 * @property {number} end
 * @property {number} turn
 * @property {number} seat
 * @property {Shot | null} shot
 * @property {number} knocked_out
 * @property {boolean} went_out
 * @property {string | null} rule_broken
 * @property {number | null} points
 *
 * @typedef {Logged & House & {duration: number, paths: Path[]}} Throw
 * @typedef {{throw: Throw, game: Game}} Step
 * @typedef {{name: string, agent: string | null}} Seat
 * @typedef {{id: string, sheet: Sheet, seats: Seat[], hand: string, game: Game, log: Logged[]}} LocalGame
 * @typedef {{id: string, name: string, kind: string, doubtful: boolean}} Offer
 * @typedef {Seat & {hand: string, status: "here" | "away" | "left", rematch: boolean}} RoomSeat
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
 * @typedef {{strengths: number[], angles: number[][], values: number[][]}} ValueMap Rows, each with its first and last angle.
 * @typedef {Record<Team | "level", number>} Chances
 * @typedef {{agent: string, doubtful: boolean, unchecked: string}} Forecaster
 * @typedef {Forecaster & {best: Shot, purpose: string, for_points: boolean, chances: Chances, map: ValueMap}} Advice
 * @typedef {{index: number, team: Team, label: string, before: number, after: number, cost: number, for_points: boolean, better: string}} Fault
 */
export {};
