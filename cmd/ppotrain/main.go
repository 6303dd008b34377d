// Command ppotrain trains graph-network scheduling policies with PPO, and sweeps them into a time/cost front.
package main

import (
	"github.com/ppotrain/ppotrain/cmd/cli"
	_ "github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/placement"
	_ "github.com/ppotrain/ppotrain/envs/simulator"
	_ "github.com/ppotrain/ppotrain/envs/workflow"
)

func main() { cli.Main(placement.Name) }
