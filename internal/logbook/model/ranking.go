package model

// A Ranking sums up the Darshan logs under a directory. Its savings are estimates of the rules, which nothing has
// tested.
type Ranking struct {
	// RanksPerNode is assumed, since a log does not count its nodes.
	RanksPerNode int `json:"ranks_per_node"`
	Logs         int `json:"logs"`
	// Executables has the one that could save most first.
	Executables []RankedExecutable `json:"executables"`
	// UnreadLogs counts those that could not be read, of which Unread has the first.
	UnreadLogs int      `json:"unread_logs"`
	Unread     []string `json:"unread"`
	Table      *Table   `json:"-"`
}

// A RankedExecutable stands for all jobs whose programs have one name.
type RankedExecutable struct {
	Name           string  `json:"executable"`
	Jobs           int     `json:"jobs"`
	NodeHours      float64 `json:"node_hours"`
	IONodeHours    float64 `json:"io_node_hours"`
	SavedNodeHours float64 `json:"saved_node_hours"`
	// Rule is that of the finding which costs most over all its jobs, or "". The other fields are of Log, the job in
	// which that costs most.
	Rule     string `json:"rule"`
	Finding  string `json:"finding"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice"`
	Log      string `json:"log"`
}
