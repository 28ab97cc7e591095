package robots

// Finding is something wrong or surprising in a robots.txt.
type Finding struct {
	Code     Code
	Severity Severity
	Line     int
	// Source is that line's text.
	Source string
	// Summary is that of the Code, or a narrower one.
	Summary string
	// Message says what the line does, and Fix what to write instead.
	Message, Fix string
	// Example is the path and query of a URL that shows it, if there is one.
	Example string
	// Fixable is set if [Fix] mends it.
	Fixable bool
	// MoreLines are further lines with the same code and severity. Only the first
	// few of a kind get a finding of their own.
	MoreLines []int
}

// Severity is how much a finding matters.
type Severity uint8

const (
	// Info is worth knowing, and often intended.
	Info Severity = iota
	// Warning is likely a mistake, or works for only some crawlers.
	Warning
	// Error means that the file does not do what its author meant.
	Error
)

func (s Severity) String() string { return [...]string{"info", "warning", "error"}[s] }

// Code names a kind of finding.
type Code string

// The codes. [Code.Summary] says what each means.
const (
	CodeNotRobotsTxt         Code = "not-robots-txt"
	CodeWrongLocation        Code = "wrong-location"
	CodeOverSize             Code = "over-size"
	CodeEncoding             Code = "encoding"
	CodeTypo                 Code = "typo"
	CodeUnsupportedDirective Code = "unsupported-directive"
	CodeSeveralOnALine       Code = "several-on-a-line"
	CodeRuleOutsideGroup     Code = "rule-outside-group"
	CodeAgentName            Code = "agent-name"
	CodeMergedGroups         Code = "merged-groups"
	CodeGroupDropsRules      Code = "group-drops-rules"
	CodeNoLeadingSlash       Code = "no-leading-slash"
	CodePrefixTrap           Code = "prefix-trap"
	CodeEscape               Code = "escape"
	CodeConflict             Code = "conflict"
	CodeDeadRule             Code = "dead-rule"
	CodeBlocksEverything     Code = "blocks-everything"
	CodeBlocksAssets         Code = "blocks-assets"
	CodeAdsbotNotCovered     Code = "adsbot-not-covered"
	CodeDisclosesPath        Code = "discloses-path"
	CodeRelativeSitemap      Code = "relative-sitemap"
	CodeCrawlDelay           Code = "crawl-delay"
)

var codeSummaries = [...]struct {
	code    Code
	summary string
}{
	{CodeNotRobotsTxt, "The file is HTML, UTF-16, RTF or something else that crawlers cannot read"},
	{CodeWrongLocation, "The file is not at /robots.txt"},
	{CodeOverSize, "Part of the file or of a line is past the size limit"},
	{CodeEncoding, "A line is not UTF-8, or holds an invisible character"},
	{CodeTypo, "A line is misspelled or is not a directive"},
	{CodeUnsupportedDirective, "Search engines ignore the directive"},
	{CodeSeveralOnALine, "A line holds several directives, paths or agents"},
	{CodeRuleOutsideGroup, "A rule comes before any User-agent line"},
	{CodeAgentName, "A User-agent line does not name what it seems to"},
	{CodeMergedGroups, "Two groups are read as one"},
	{CodeGroupDropsRules, "A named agent loses the rules of the * group"},
	{CodeNoLeadingSlash, "A pattern starts with neither / nor *, and matches nothing"},
	{CodePrefixTrap, "A rule also blocks longer names"},
	{CodeEscape, "Google and RFC 9309 read a pattern differently"},
	{CodeConflict, "The same pattern is both allowed and disallowed"},
	{CodeDeadRule, "Removing the rule changes no verdict"},
	{CodeBlocksEverything, "The whole site is blocked for search engines"},
	{CodeBlocksAssets, "Googlebot may not fetch styles or scripts"},
	{CodeAdsbotNotCovered, "Google's ad crawlers ignore the * group"},
	{CodeDisclosesPath, "The public file points to something sensitive"},
	{CodeRelativeSitemap, "A Sitemap line does not hold a full URL"},
	{CodeCrawlDelay, "A Crawl-delay may not do what was meant"},
}

// Codes lists every [Code].
func Codes() (codes []Code) {
	for _, c := range codeSummaries {
		codes = append(codes, c.code)
	}
	return codes
}

// Summary says in a line what the code means. It is empty for an unknown code.
func (c Code) Summary() string {
	for _, known := range codeSummaries {
		if known.code == c {
			return known.summary
		}
	}
	return ""
}
