package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// A comment that was sent by e-mail holds the whole notification that it answers, with its
// mentions and the sender's unsubscribe link. Mail programs write lines and not Markdown,
// so those parts are taken out before the rest is parsed.

// unsubscribeLink also matches one that a mail server has wrapped in a link of its own.
var unsubscribeLink = regexp.MustCompile(`https?://[^\s<>"')\]]*notifications(?:/|%2[Ff])(?:unsubscribe|beacon)[^\s<>"')\]]*`)

func withoutUnsubscribeLinks(src string) string {
	if !containsAny(src, "notifications/", "notifications%2") {
		return src
	}
	return unsubscribeLink.ReplaceAllString(src, "")
}

// hasGitHubAddress looks for the sender of notifications, and for what GitHub masks addresses with.
func hasGitHubAddress(text string) bool {
	return containsAny(text, "***@***", "notifications@github.com>")
}

func hasFooter(text string) bool {
	return containsAny(text, "Reply to this email directly", "You are receiving this because", "/notifications/unsubscribe")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var (
	// headerField matches "From: Ann" in any language.
	headerField = regexp.MustCompile(`^\**\pL[\pL ]{0,20}[:：]`)
	// divider matches "-----Original Message-----" in any language.
	divider   = regexp.MustCompile(`^-{3,} ?\pL[^-|]*-{3,}$`)
	signature = regexp.MustCompile(`^(?:--|(?:Sent from (?:my|Mail|Outlook|Yahoo|Proton)|Get Outlook for) .{1,80})$`)
	footer    = regexp.MustCompile(`^(?:[—-]+ *)?(?:Reply to this email directly|You are receiving this because)`)
)

// withoutQuotedEmail returns the sender's own lines of an e-mail. It returns any other text as it is.
func withoutQuotedEmail(src string) string {
	if !hasFooter(src) && !hasGitHubAddress(src) && !strings.Contains(src, "wrote:") {
		return src
	}
	lines := strings.Split(src, "\n")
	mail := newEmail(lines)
	if !mail.isReply() {
		return src
	}
	var own []string
	for i := 0; i < len(lines); i++ {
		if length := mail.attributionLength(i); length > 0 {
			i += length - 1
			if !mail.isQuotedAfter(i) {
				break
			}
			continue
		}
		if mail.endsOwnText(i) {
			break
		}
		if !mail.isQuoted(i) {
			own = append(own, lines[i])
		}
	}
	return strings.TrimRight(strings.Join(own, "\n"), "—\r\n ")
}

// An email is the lines of a comment, trimmed. Those in fenced code are blank, since
// somebody may paste an e-mail there on purpose.
type email []string

func newEmail(lines []string) email {
	mail := make(email, len(lines))
	inCode := false
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			inCode = !inCode
		} else if !inCode {
			mail[i] = line
		}
	}
	return mail
}

// line returns "" past the end.
func (m email) line(i int) string {
	if i >= len(m) {
		return ""
	}
	return m[i]
}

func (m email) isQuoted(i int) bool { return strings.HasPrefix(m.line(i), ">") }

// isQuotedAfter reports whether the next line that is not blank is quoted.
func (m email) isQuotedAfter(i int) bool {
	return m.isQuoted(i + 1 + slices.IndexFunc(m[i+1:], func(line string) bool { return line != "" }))
}

// isReply reports whether the comment answers one of GitHub's e-mails.
func (m email) isReply() bool {
	for i, line := range m {
		unquoted := strings.TrimLeft(line, "> ")
		quotesAddress := m.isQuoted(i) && hasGitHubAddress(line)
		if footer.MatchString(unquoted) || quotesAddress || m.isHeader(i) || m.attributionLength(i) > 0 {
			return true
		}
	}
	return false
}

// attributionLength returns how many lines the "On 4 Jan, Ann wrote:" that begins at a line
// has, in any language. It returns zero if none begins there.
func (m email) attributionLength(i int) int {
	hasDate := strings.ContainsAny(m[i], "0123456789")
	if m.isQuoted(i) || !hasDate {
		return 0
	}
	beginsParagraph := i == 0 || m[i-1] == ""
	switch {
	case isAttribution(m[i]):
		return 1
	case isAttribution(m.line(i+1)) && strings.ContainsAny(m.line(i+1), "0123456789"):
		return 0 // it begins on the next line
	case (beginsParagraph || strings.HasPrefix(m[i], "On ")) && isAttribution(m[i]+" "+m.line(i+1)):
		return 2
	default:
		return 0
	}
}

func isAttribution(text string) bool {
	isEnglish := strings.HasPrefix(text, "On ") && strings.HasSuffix(text, " wrote:") && strings.Contains(text, "@")
	endsInColon := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
	return isEnglish || (endsInColon && hasGitHubAddress(text))
}

// isHeader reports whether a line begins the "From:" and "Sent:" above a message that has no quote marks.
func (m email) isHeader(i int) bool {
	return hasGitHubAddress(m[i]) && headerField.MatchString(m[i]) && headerField.MatchString(m.line(i+1))
}

// endsOwnText reports whether nothing from a line on is the sender's answer.
func (m email) endsOwnText(i int) bool {
	return m.isHeader(i) || divider.MatchString(m[i]) || signature.MatchString(m[i]) || footer.MatchString(m[i])
}
