package redact

import "testing"

func TestNoSecretOfAURLIsShown(t *testing.T) {
	for _, c := range []struct{ url, masked, stripped string }{
		{"https://example.com/a@b", "https://example.com/a@b", "https://example.com/a@b"},
		{"https://me:p@ss@example.com/a", "https://***@example.com/a", "https://example.com/a"},
		{"ssh://git@example.com/a?ref=v1", "ssh://git@example.com/a?ref=v1", "ssh://example.com/a"},
		{"git@example.com:a/b.git", "git@example.com:a/b.git", "git@example.com:a/b.git"},
		{"https://example.com/a?ref=v1&token=x&y", "https://example.com/a?ref=v1&token=***&***", "https://example.com/a"},
	} {
		if got := URL(c.url); got != c.masked {
			t.Errorf("URL(%q) = %q, want %q", c.url, got, c.masked)
		}
		if got := Strip(c.url); got != c.stripped {
			t.Errorf("Strip(%q) = %q, want %q", c.url, got, c.stripped)
		}
	}
}
