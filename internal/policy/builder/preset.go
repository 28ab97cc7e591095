package builder

import (
	"strings"

	"github.com/crawlvet/crawlvet/robots"
)

// Preset is a form that is already filled in.
type Preset struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	Form    Form   `json:"form"`
}

// The preset that admits one engine, and the engine that it admits unless told another.
const (
	OneEngine     = "one-engine"
	DefaultEngine = "Googlebot"
)

// Presets returns every preset. engine is the agent that OneEngine admits.
func Presets(engine robots.Agent) []Preset {
	blockAll := []Rule{{Kind: Everything}}
	allowAll := Group{Agents: "*", Rules: []Rule{}}
	presets := []Preset{
		{"allow-all", "Allow all", "Every crawler may fetch everything.", Form{Groups: []Group{allowAll}}},
		{"block-all", "Block all", "No crawler may fetch anything, not even those that ignore the * group.", Form{
			Comment: "The whole site is closed to crawlers, on purpose.\ncrawlvet: ignore blocks-everything",
			Groups:  []Group{{Agents: "*, " + agentsWhere(ignoresDefault), Rules: blockAll}},
		}},
		{OneEngine, "One search engine only", "One search engine may crawl, with its own crawlers for images, news and the like. All others are blocked.", Form{
			Comment: "One search engine may crawl. " + followersNote(engine) + "All others are blocked, on purpose.\ncrawlvet: ignore blocks-everything",
			Groups: []Group{
				{Agents: engine.Token, Rules: []Rule{{Allow: true, Kind: Everything}}},
				{Agents: "*, " + agentsWhere(slipsPast(engine)), Rules: blockAll},
			},
		}},
		{"no-ai-training", "Block AI training", "Blocks the agents that gather training data. Search engines and AI answers may still fetch pages.", Form{
			Comment: "No AI training. Search engines and AI answers may fetch pages.\nGoogle-Extended also governs grounding in Gemini, but not Google Search.",
			Groups:  []Group{allowAll, {Agents: agentsWhere(trainsAI), Rules: blockAll}},
		}},
		{"wordpress", "WordPress", "Keeps crawlers out of the dashboard and search results. Themes, plug-ins and uploads stay open.", Form{
			Groups: []Group{{Agents: "*", Rules: append(blockWithQueries("/wp-admin", "/search"),
				Rule{Allow: true, Kind: Pattern, Value: "/wp-admin/admin-ajax.php"},
				Rule{Kind: Parameter, Value: "s"})}},
		}},
		{"shop", "Shop with filters", "Keeps crawlers out of the cart, accounts, search, and the endless URLs of sorting and filtering.", Form{
			Groups: []Group{{Agents: "*", Rules: append(
				blockWithQueries("/cart", "/checkout", "/account", "/search"),
				block(Parameter, "sort", "orderby", "filter*", "color", "size", "price", "add-to-cart")...)}},
		}},
	}
	for i := range presets {
		presets[i].Form.explainDrafts()
	}
	return presets
}

// explainDrafts adds a comment for each token that a reader would take for a slip.
func (f *Form) explainDrafts() {
	for _, g := range f.Groups {
		for token := range strings.SplitSeq(g.Agents, ", ") {
			if robots.LookupAgent(token).IsDraft() {
				f.Comment += "\n" + token + " is no bot: it is a draft standard's name for that use of content by any bot."
			}
		}
	}
}

// blockWithQueries blocks folders, and also /search?q=x, which a Folder leaves open.
func blockWithQueries(folders ...string) (rules []Rule) {
	for _, folder := range folders {
		rules = append(rules, Rule{Kind: Folder, Value: folder}, Rule{Kind: Pattern, Value: folder + "?"})
	}
	return rules
}

func block(kind Kind, values ...string) (rules []Rule) {
	for _, value := range values {
		rules = append(rules, Rule{Kind: kind, Value: value})
	}
	return rules
}

func agentsWhere(keep func(robots.Agent) bool) string {
	var tokens []string
	for _, a := range robots.Agents() {
		if keep(a) {
			tokens = append(tokens, a.Token)
		}
	}
	return strings.Join(tokens, ", ")
}

func ignoresDefault(a robots.Agent) bool { return a.IgnoresDefault }

// Open archives are where much training data comes from.
func trainsAI(a robots.Agent) bool {
	return a.Purpose == robots.AITraining || a.Purpose == robots.Archive
}

// serves finds the engine's own search crawlers and tools that follow its group.
func serves(engine robots.Agent) func(robots.Agent) bool {
	return func(a robots.Agent) bool {
		return a.Parent == engine.Token && a.Operator == engine.Operator && a.Purpose != robots.AIOther
	}
}

func followersNote(engine robots.Agent) string {
	if followers := agentsWhere(serves(engine)); followers != "" {
		return "So may those of its own that follow its group:\n" + followers + ".\n"
	}
	return ""
}

// slipsPast finds the other agents that "*" would not stop: those that ignore
// it, and those that follow the engine's group, as Applebot does Googlebot's.
func slipsPast(engine robots.Agent) func(robots.Agent) bool {
	return func(a robots.Agent) bool {
		return a.Token != engine.Token && !serves(engine)(a) && (a.IgnoresDefault || a.Parent == engine.Token)
	}
}
