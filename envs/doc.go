// Package envs is the contract between ppotrain and a scheduling problem.
//
// Every problem is the same game. An [Instance] is a graph. At each step of an [Episode] the environment offers
// candidates, which are nodes, and the policy picks one; the environment then offers options for that node, and
// the policy picks one. The episode ends with one to four totals, its [Objectives]. A [Goal] weighs and limits them.
//
// To add a problem, implement [Problem], call [Register] from an init function, and run the suite in envtest.
package envs
