package gym

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// maxBudgetShare leaves room above 1, since [envs.Aiming.Most] is an estimate.
const maxBudgetShare = 2

// underBudget poses an instance as the front policy sees it. The budget lies a share of the way from the least cost to
// that of the fastest solution.
func underBudget(instance envs.Instance, share float64) (_ envs.Aiming, budget float64, _ error) {
	d := envs.Describe(instance)
	aiming := d.Aim(instance, envs.Front)
	if !aiming.Strict {
		return aiming, 0, fault.Inputf("--limited does not apply: this environment's episodes take a weight, not a budget")
	}
	budget = aiming.Least.Cost + share*(aiming.Most.Cost-aiming.Least.Cost)
	return aiming, budget, nil
}
