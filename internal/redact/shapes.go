package redact

import "strings"

// maxTokenBytes bounds a token, and so what a stream has to hold back.
const maxTokenBytes = 8 << 10

// A shape is a well-known kind of token: a prefix, then a run of letters,
// digits and the shape's own punctuation.
type shape struct {
	prefix      string
	minBody     int
	punctuation string
	startsWord  bool              // the prefix also occurs inside ordinary words
	valid       func(string) bool // a further test of the body
}

var shapes = []shape{
	// GitHub
	{prefix: "ghp_", minBody: 30}, {prefix: "gho_", minBody: 30}, {prefix: "ghu_", minBody: 30},
	{prefix: "ghr_", minBody: 30}, {prefix: "ghs_", minBody: 30, punctuation: "_.-"},
	{prefix: "github_pat_", minBody: 30, punctuation: "_"},
	// A checkout's credential of any shape: in a URL, and in git's extraheader
	{prefix: "x-access-token:", minBody: 30, punctuation: "_.-"},
	{prefix: "eC1hY2Nlc3MtdG9rZW46", minBody: 20, punctuation: "+/="},
	// GitLab
	{prefix: "glpat-", minBody: 20, punctuation: "_-"}, {prefix: "glcbt-", minBody: 20, punctuation: "_-"},
	// Model providers
	{prefix: "sk-ant-", minBody: 20, punctuation: "_-", startsWord: true},
	{prefix: "sk-proj-", minBody: 20, punctuation: "_-", startsWord: true},
	{prefix: "sk-svcacct-", minBody: 20, punctuation: "_-"},
	{prefix: "sk-admin-", minBody: 40, punctuation: "_-", startsWord: true},
	{prefix: "sk-or-v1-", minBody: 20},
	{prefix: "sk-", minBody: 32, startsWord: true},
	{prefix: "hf_", minBody: 34, startsWord: true},
	// Google and AWS
	{prefix: "AIza", minBody: 35, punctuation: "_-", startsWord: true},
	{prefix: "ya29.", minBody: 30, punctuation: "_.-"},
	{prefix: "AKIA", minBody: 16, startsWord: true, valid: isAWSKeyID},
	{prefix: "ASIA", minBody: 16, startsWord: true, valid: isAWSKeyID},
	// Slack, Stripe and package registries
	{prefix: "xoxb-", minBody: 20, punctuation: "-"}, {prefix: "xoxp-", minBody: 20, punctuation: "-"},
	{prefix: "sk_live_", minBody: 20}, {prefix: "rk_live_", minBody: 20},
	{prefix: "npm_", minBody: 36, startsWord: true},
	{prefix: "pypi-AgE", minBody: 40, punctuation: "_-"},
	{prefix: "dckr_pat_", minBody: 20, punctuation: "_-"},
	// JSON web tokens, which OIDC and the Actions runtime use
	{prefix: "eyJ", minBody: 40, punctuation: "_.-", startsWord: true, valid: isJWT},
}

func isAWSKeyID(body string) bool { return len(body) == 16 && body == strings.ToUpper(body) }

func isJWT(body string) bool { return strings.Contains(body, ".eyJ") }

// match returns the length of the token at text[at:], which starts with the
// shape's prefix, and whether more text could change the answer.
func (s shape) match(text string, at int) (length int, open bool) {
	if s.startsWord && s.continuesWord(text[:at]) {
		return 0, false
	}
	rest := text[at+len(s.prefix):]
	n := runLength(rest[:min(len(rest), maxTokenBytes)], s.punctuation)
	open = n == len(rest)
	body := strings.TrimRight(rest[:n], ".") // a sentence may end on a token
	if len(body) < s.minBody || s.valid != nil && !s.valid(body) {
		return 0, open
	}
	return len(s.prefix) + len(body), open
}

// lookBehind is how many bytes continuesWord needs.
const lookBehind = 2

func (s shape) continuesWord(before string) bool {
	if strings.HasSuffix(before, `\n`) || strings.HasSuffix(before, `\t`) {
		return false
	}
	return before != "" && runLength(before[len(before)-1:], s.punctuation) == 1
}

// runLength counts the leading letters, digits and given punctuation of s.
func runLength(s, punctuation string) int {
	for i := range len(s) {
		c := s[i]
		if lower := c | 0x20; (lower < 'a' || lower > 'z') && (c < '0' || c > '9') && strings.IndexByte(punctuation, c) < 0 {
			return i
		}
	}
	return len(s)
}
