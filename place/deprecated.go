package place

import "github.com/ppotrain/ppotrain/envs"

// Assignment is one task's device and time.
//
// Deprecated: use [envs.Assignment].
type Assignment = envs.Assignment
