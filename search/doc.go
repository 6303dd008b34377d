// Package search finds an instance's front with any chooser: a network, a rule or chance.
//
// A [Chooser] makes the choices of one episode, under [envs.Play]. A [Player] plays whole episodes on any number of
// goroutines: [Network] makes one of a model, and [With] of any chooser. [Filling] spends a number of a player's
// episodes where the front has its largest gaps.
//
// Nothing here depends on the number of threads.
package search
