package robots

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strings"
	"sync"
)

// Agent is a crawler, or a token that stands for a use of what is crawled. Only
// Token is required.
type Agent struct {
	Token string
	// Parent is the token whose group the agent follows when it has none.
	Parent   string
	Operator string
	Purpose  Purpose
	Dialect  Dialect
	// Known is set for an agent of the catalogue.
	Known bool
	// Control is set for a token that never crawls, such as Google-Extended.
	Control bool
	// IgnoresDefault is set if "User-agent: *" does not bind the agent.
	IgnoresDefault bool
	// UnknownParent is set if the agent, when not named, follows other bots' groups
	// but its operator does not say whose. It is judged by "*".
	UnknownParent bool
	// DelayFromDefault is set if the agent takes Crawl-delay from "*" when its
	// own group has none.
	DelayFromDefault bool
	// RunsScripts is set if the agent sees pages as they are once their scripts have run.
	RunsScripts bool
	// Obeys is whether it obeys robots.txt, and ObeysDelay whether Crawl-delay.
	Obeys, ObeysDelay Obedience
	// Unconfirmed is what we know only at second hand: "all", one fact, or "".
	Unconfirmed string
	Note        string
}

// Purpose is what an agent's operator uses it for.
type Purpose string

// The purposes in the catalogue.
const (
	Search      Purpose = "search"
	AISearch    Purpose = "ai-search"
	AITraining  Purpose = "ai-training"
	AIOther     Purpose = "ai-other"
	UserFetch   Purpose = "user-fetch" // fetches a page because a person asked
	Archive     Purpose = "archive"
	Ads         Purpose = "ads"
	SEOTool     Purpose = "seo-tool"
	LinkPreview Purpose = "link-preview"
	General     Purpose = "general"
	Other       Purpose = "other"
)

// Purposes lists every [Purpose].
func Purposes() []Purpose {
	return []Purpose{Search, AISearch, AITraining, AIOther, UserFetch, Archive, Ads, SEOTool, LinkPreview, General, Other}
}

// Obedience is what an operator says that its agent does. It is empty where the
// question does not arise, and for an agent outside the catalogue.
type Obedience string

// Only ObeysNever changes a verdict.
const (
	ObeysYes        Obedience = "yes"
	ObeysNo         Obedience = "no" // of Crawl-delay
	ObeysUnknown    Obedience = "unknown"
	ObeysMayNot     Obedience = "may-not"
	ObeysMostlyNot  Obedience = "mostly-not"
	ObeysReportedNo Obedience = "reported-no" // no statement, and others report that it does not
	ObeysNever      Obedience = "never"       // it does not read the file
)

// IsDraft reports whether the token is no bot, but a draft standard's name for a use of content.
func (a Agent) IsDraft() bool { return a.Known && strings.HasPrefix(a.Token, "__usage_") }

// Caveat is a note to show beside a verdict for a, or "" if none is needed.
func (a Agent) Caveat() string {
	switch {
	case a.Control:
		return a.Token + " never crawls: it controls how pages that other bots fetch are used"
	case a.Obeys == ObeysNever:
		return a.Token + " never reads robots.txt"
	case a.UnknownParent:
		return a.Token + " may follow another search bot's group where it has none of its own"
	case a.Obeys == ObeysUnknown:
		return a.Token + " is not known to obey robots.txt"
	case a.Obeys == ObeysMayNot:
		return a.Token + " may ignore robots.txt"
	case a.Obeys == ObeysMostlyNot:
		return a.Token + " mostly ignores robots.txt"
	case a.Obeys == ObeysReportedNo:
		return a.Token + " is reported to ignore robots.txt"
	}
	return ""
}

// In returns a with another dialect.
func (a Agent) In(d Dialect) Agent {
	a.Dialect = d
	return a
}

//go:embed agents.csv
var agentsCSV string

var catalogue = sync.OnceValue(func() (agents []Agent) {
	records, err := csv.NewReader(strings.NewReader(agentsCSV)).ReadAll()
	if err != nil {
		panic("robots: agents.csv: " + err.Error())
	}
	for _, r := range records[1:] {
		traits := strings.Fields(r[6])
		a := Agent{
			Token: r[0], Operator: r[1], Purpose: Purpose(r[2]), Parent: r[3],
			Obeys: Obedience(r[4]), ObeysDelay: Obedience(r[5]), Unconfirmed: r[7], Note: r[8],
			Known:            true,
			Control:          slices.Contains(traits, "control"),
			IgnoresDefault:   slices.Contains(traits, "ignores-default"),
			UnknownParent:    slices.Contains(traits, "unknown-parent"),
			DelayFromDefault: slices.Contains(traits, "delay-from-default"),
			RunsScripts:      slices.Contains(traits, "runs-scripts"),
		}
		if a.Operator == "Google" {
			a.Dialect = Google
		}
		agents = append(agents, a)
	}
	return agents
})

// Agents returns the catalogue of known agents, grouped by operator.
func Agents() []Agent { return slices.Clone(catalogue()) }

func knownAgent(token string) (Agent, bool) {
	agents := catalogue()
	for i := range agents {
		if equalFold(agents[i].Token, token) {
			return agents[i], true
		}
	}
	return Agent{Token: token}, false
}
