package fakehub

import "net/http"

// alertKind holds the ways in which the three kinds of alert differ.
type alertKind struct {
	event, path               string
	dismissed                 string // the state
	reasonField, commentField string
	reasons                   []string
	dismissAction             string
	reopenAction              string // by a person
	returnAction              string // after a fix
	unchanged                 int    // the HTTP status of a PATCH that would change nothing
	whenOff                   reply  // while the feature is turned off
	details                   func(*Alert) object
}

func kindOf(kind Permission) alertKind {
	switch kind {
	case DependabotAlerts:
		return alertKind{
			event: "dependabot_alert", path: "dependabot", details: dependabotDetails,
			dismissed: "dismissed", reasonField: "dismissed_reason", commentField: "dismissed_comment",
			reasons:       []string{"fix_started", "inaccurate", "no_bandwidth", "not_used", "tolerable_risk"},
			dismissAction: "dismissed", reopenAction: "reopened", returnAction: "reintroduced",
			unchanged: http.StatusConflict, whenOff: refuse(http.StatusForbidden, "Dependabot alerts are disabled for this repository."),
		}
	case CodeAlerts:
		return alertKind{
			event: "code_scanning_alert", path: "code-scanning", details: codeDetails,
			dismissed: "dismissed", reasonField: "dismissed_reason", commentField: "dismissed_comment",
			reasons:       []string{"false positive", "won't fix", "used in tests", "mitigated"},
			dismissAction: "closed_by_user", reopenAction: "reopened_by_user", returnAction: "reopened",
			unchanged: http.StatusBadRequest, whenOff: refuse(http.StatusNotFound, "no analysis found"),
		}
	case SecretAlerts:
		return alertKind{
			event: "secret_scanning_alert", path: "secret-scanning", details: secretDetails,
			dismissed: "resolved", reasonField: "resolution", commentField: "resolution_comment",
			reasons:       []string{"false_positive", "wont_fix", "revoked", "used_in_tests"},
			dismissAction: "resolved", reopenAction: "reopened",
			unchanged: http.StatusBadRequest, whenOff: refuse(http.StatusNotFound, "Secret scanning is disabled on this repository."),
		}
	}
	panic("fakehub: " + string(kind) + " is not a kind of alert")
}

func dependabotDetails(a *Alert) object {
	pkg := object{"ecosystem": "go", "name": a.spec.Name}
	return object{
		"fixed_at": a.enteredAt("fixed"), "auto_dismissed_at": nil,
		"dependency": object{"package": pkg, "manifest_path": "go.mod", "scope": "runtime"},
		"security_advisory": object{
			"ghsa_id": ghsaID(a.id), "cve_id": nil, "summary": a.spec.Summary, "description": a.spec.Summary, "severity": a.spec.Severity,
		},
		"security_vulnerability": object{
			"package": pkg, "severity": a.spec.Severity,
			"vulnerable_version_range": "< 1.0.1", "first_patched_version": object{"identifier": "1.0.1"},
		},
	}
}

// codeDetails has the severity in security_severity_level: a rule's "severity"
// is on another scale.
func codeDetails(a *Alert) object {
	return object{
		"fixed_at": a.enteredAt("fixed"), "tool": object{"name": "CodeQL", "version": nil},
		"rule": object{
			"id": a.spec.Name, "name": a.spec.Name, "description": a.spec.Summary,
			"severity": ifElse(oneOf(a.spec.Severity, "high", "critical"), "error",
				"warning"), "security_severity_level": a.spec.Severity,
		},
		"most_recent_instance": object{
			"ref": "refs/heads/" + a.repo.defaultBranch(), "state": a.state.State,
			"message": object{"text": a.spec.Summary}, "location": object{"path": "main.go", "start_line": 1, "end_line": 1},
		},
	}
}

func secretDetails(a *Alert) object {
	return object{
		"secret_type": a.spec.Name, "secret_type_display_name": a.spec.Summary, "validity": "unknown",
		"publicly_leaked": false,
	}
}
