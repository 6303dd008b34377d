// Package search finds an instance's front with any chooser, and improves any solutions.
//
// An [envs.Chooser] makes the choices of one episode, under [envs.Play]. It may be a network, a rule or chance. A [Player]
// plays whole episodes on any number of goroutines: [Network] makes one of a model, and [With] of any chooser.
// [Decoding] spends a number of a player's episodes where the front has its largest gaps. Every choice in them is the
// player's.
//
// [Improving] is local search. It keeps the solutions that no other dominates, and sends short walks from them towards
// the front's ends and into its gaps. The moves are those of the instance's [envs.Walker]. If it has none, a move
// repeats a part of an episode and finishes it another way. A policy takes no part in a walker's moves: with half of
// the time spent on letting it rebuild a schedule's end, the search did worse on 10 of 12 generated shops.
//
// Only a limit in seconds makes a result vary. Nothing else here depends on the number of threads.
package search
