// Package shop is the flexible job shop, with releases, due dates, set-ups, costs and energy.
//
// A job is a chain of operations, each of which runs unbroken on one of its machines. A schedule is judged by up to four
// of makespan, tardiness, flow_time, cost, energy, workload and max_workload. [NewInstance] poses a [gen.Shop], and
// [Settings] generate shops for training.
//
// A solution's Choices hold each operation's machine, job after job, and its Order the operations in an order that
// their jobs and their machines agree with.
//
// # What a policy sees
//
// For the makespan, the candidates are Giffler and Thompson's conflict set: the ready operation that can finish first
// names a machine, and every operation that could start there before that finish is a candidate. Some shortest schedule
// always goes on with one of them. The 256 ready operations of highest rank are considered, and at most 32 are offered;
// only past those bounds can the right choice be hidden.
//
// The features rest on a fractional plan of the machines' loads, and on when each job would reach its next 32 machines.
// A candidate's items are its next four operations, and the four later ones whose machines have the least slack.
//
// # Generated shops
//
//	jobshop           each job visits every machine once, for 1 to 99
//	staged-shop       the same, but stage by stage: mostly two stages, and at most a flow shop's
//	bottleneck-shop   routes skip and revisit machines; durations have a factor for the machine and one for the job
//	parallel-shop     as jobshop, with up to three more machines for the mean operation
//	flexible-jobshop  an operation has one to six machines, some of which are in more demand, for 1 to 20
//	versatile-shop    an operation has any number of the machines, and takes about as long on each
//	factory           many short jobs; an operation has a few machines, and takes about its work over their speed
package shop
