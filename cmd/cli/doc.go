// Package cli is ppotrain's command line, for a program that has environments of its own.
//
// Register them, and name the one that commands use when --env is not given:
//
//	func main() {
//		envs.Register("machines", func() envs.Settings { return &machines{jobs: 12} })
//		cli.Main("machines")
//	}
//
// The program then has pareto, train, eval, plot, serve and the other commands, with the flags that each
// environment's settings declare. The built-in environments stay available through --env.
package cli
