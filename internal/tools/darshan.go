package tools

// DarshanLog and DarshanConfigFile are in the directory where the ranks start.
const DarshanLog, DarshanConfigFile = "run.darshan", "darshan.conf"

// DarshanConfig lifts Darshan's exclusion of /dev/shm and its limit of 1024 records a module. Memory is in MiB.
const DarshanConfig = "NAME_INCLUDE ^/dev/shm/ *\nMAX_RECORDS 12000 H5D\nMODMEM 32\nNAMEMEM 8\n"

// DarshanEnv returns the variables that preload Darshan and turn on its trace of every request.
// The variables in files have file names as their values.
func DarshanEnv(library string) (env, files map[string]string) {
	env = map[string]string{"LD_PRELOAD": library, "DXT_ENABLE_IO_TRACE": "1"}
	files = map[string]string{"DARSHAN_LOGFILE": DarshanLog, "DARSHAN_CONFIG_PATH": DarshanConfigFile}
	return env, files
}
