package logs

import "maps"

// migrations lists each setting that some stored runs lack, with the value that those runs were trained with. A new
// setting needs a row here, so that its default can change without changing what an older run means.
var migrations = []struct{ env, setting, value string }{
	{everyEnv, "deadline-share", "0"},
	{everyEnv, "encoder", "gin"},
	{everyEnv, "generated-share", "0"},
	{everyEnv, "imitation", "0"},
	{everyEnv, "imitation-moves", "0"},
	{everyEnv, "imitation-updates", "0"},
	{everyEnv, "jitter", "0"},
	{everyEnv, "least-probability", "0"},
	{everyEnv, "quiet-advantage", "0"},
	{everyEnv, "validation-seed", ""},
	{"cluster", "horizon", "0s"},
	{"external", "objectives", "time,cost"},
	{"placement", "tie-share", "0"},
	{"workflow", "cost", "money"},
	{"workflow", "features", "standard"},
	{"workflow", "machine-probability", "0"},
	{"workflow", "objectives", "time,cost"},
	{"workflow", "overhead", "0s"},
}

const everyEnv = ""

// Lacking returns the settings that are newer than the run, each with the value that the run was trained with.
func (s Settings) Lacking() map[string]string {
	lacking := map[string]string{}
	for _, m := range migrations {
		_, stored := s.Flags[m.setting]
		if !stored && (m.env == everyEnv || m.env == s.Env) {
			lacking[m.setting] = m.value
		}
	}
	return lacking
}

// Migrated returns the flags as this version would have stored them.
func (s Settings) Migrated() map[string]string {
	flags := s.Lacking()
	maps.Copy(flags, s.Flags)
	return flags
}
