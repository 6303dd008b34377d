// Package solve puts methods together and runs them, for place, eval, compare, serve and validation alike.
//
// A [Method] is a name as users write it, such as ppo+search. [Load] gives the policies of a run, of a checkpoint or of
// the program itself. A [Request] joins the two with a goal and an amount of work.
//
// [Run] answers a request for one instance: it runs each method, searches from their solutions, and returns the front.
// [Request.Evaluate] runs one method on many instances, for package validate to measure. Both get their methods from
// [Request.Bind], so a name means the same in every command.
package solve
