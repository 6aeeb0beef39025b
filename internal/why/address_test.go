package why

import "testing"

func TestEveryAddressThatGitHubOrPagerPrintsIsRead(t *testing.T) {
	const shop, site = "acme/shop", "https://github.com/acme/shop"
	for want, texts := range map[address][]string{
		{repo: shop, kind: threadPage, number: 204}: {
			"acme/shop#204", "acme/shop #204", " ACME / Shop # 204 ", "acme/shop 204", "acme/shop\u00a0#204\u200b",
			"acme/shop #204 · issue · 2 min ago", "acme/shop#204 Either/or fails", "It crashes · Issue #204 · acme/shop",
			"<" + site + "/issues/204>", "“" + site + "/pull/204”.", "[a/b](" + site + "/pull/204/files#diff-1)", "`acme/shop#204`",
			site + "/issues/204#issuecomment-77", site + "/pull/204/checks?check_run_id=9", site + "/pull/204.diff",
			site + "/pull/204/commits/0123abc", site + "/discussions/204#discussioncomment-1", "see " + site + "/issues/204, please",
			"github.com/acme/shop/issues/204", "www.github.com/acme/shop/issues/204/", "/acme/shop/issues/204", "acme/shop/issues/204",
			"https://ghe/acme/shop/pull/204", "git.acme.test:8443/acme/shop/pull/204",
			"https://api.github.com/repos/acme/shop/pulls/204", "https://git.acme.test/api/v3/repos/acme/shop/issues/204",
		},
		{repo: "shop", kind: threadPage, number: 1}: {"✅ shop#1 Checkout fails"},
		{repo: shop}: {
			shop, site, site + "/", site + ".git", "git@github.com:acme/shop.git",
			site + "#readme", site + "/issues", "(acme/shop).",
		},
		{repo: "acme/security-tools"}: {
			"acme/security-tools", "github.com/acme/security-tools", "https://github.com/acme/security-tools",
		},
		{repo: "acme/security"}: {"https://github.com/acme/security"},
		{repo: "acme/.github"}:  {"acme/.github"},
		{repo: shop, kind: runPage, number: 7}: {
			site + "/actions/runs/7", site + "/actions/runs/7/job/8#step:3:1", site + "/actions/runs/7/attempts/2",
		},
		{repo: shop, kind: jobPage, number: 8}: {site + "/runs/8?check_suite_focus=true"},
		{repo: shop, kind: workflowPage}: {
			site + "/actions", site + "/actions/workflows/ci.yml?query=branch%3Amain",
		},
		{repo: shop, kind: workflowPage, number: 3}: {site + "/actions/workflows/3"},
		{repo: shop, kind: deploymentsPage}:         {site + "/deployments/production"},
		{repo: shop, kind: commitPage, key: "0123abc"}: {
			site + "/commit/0123abc", site + "/commit/0123abc/checks", "acme/shop@0123abc",
		},
		{repo: shop, kind: alertsPage}: {
			site + "/security", site + "/security/dependabot/3",
			site + "/security/code-scanning/4", site + "/security/secret-scanning/5",
		},
		{repo: shop, kind: advisoryPage, key: "ghsa-abcd-2345-wxyz"}: {site + "/security/advisories/GHSA-abcd-2345-wxyz"},
		{kind: advisoryPage, key: "ghsa-abcd-2345-wxyz"}: {
			"GHSA-abcd-2345-wxyz", "Vulnerability report GHSA-abcd-2345-wxyz", "https://github.com/advisories/GHSA-abcd-2345-wxyz",
		},
		{kind: itemPage, key: "i0123456789abcde"}: {
			"i0123456789abcde", `"I0123456789ABCDE"`, "item=i0123456789abcde", "http://127.0.0.1:8080/why?about=i0123456789abcde",
		},
	} {
		for _, text := range texts {
			if got := parseAddress(text); len(got) == 0 || got[0] != want {
				t.Errorf("%q: got %+v, want %+v first", text, got, want)
			}
		}
	}
	for _, text := range []string{"", "banana", "#12", "https://github.com/acme", "github.com/acme"} {
		if got := parseAddress(text); len(got) > 0 {
			t.Errorf("%q: got %+v, want nothing", text, got)
		}
	}
}
