// Package pathrule tells by its name alone whether a file must be kept from a
// model. Paths are relative and slash-separated. A rule holds at any depth, for
// all that lies below a folder, and in every spelling that Windows or macOS
// takes for the same name.
package pathrule

import (
	"path"
	"runtime"
	"strings"
)

// Unreadable reports whether file is part of .git or holds credentials.
func Unreadable(file string) bool {
	return anyName(file, func(parent, name string) bool {
		return isCredential(parent, name) || runtime.GOOS == "windows" && isShortName(name)
	})
}

// Protected reports whether a model must not write file: it is unreadable, or
// git, CI, a shell, an editor or an agent would run or obey what it says.
// Short names count on every system, since a patch may be applied on another.
func Protected(file string) bool {
	return anyName(file, func(parent, name string) bool {
		return isCredential(parent, name) || isObeyed(parent, name) || isShortName(name)
	})
}

func isObeyed(parent, name string) bool {
	switch name {
	case ".gitmodules", ".gitconfig",
		".a3s", ".agents", ".codex", ".claude", ".cursor", ".gemini", ".vscode", ".idea",
		".githooks", ".git-hooks", "githooks", "git-hooks", ".hooks", ".husky", ".lefthook",
		".mcp.json", "mcp.json", "mcp_config.json", "claude_desktop_config.json", ".claude.json",
		".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
		".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout",
		".kshrc", ".cshrc", ".tcshrc", ".login", "config.fish",
		"profile.ps1", "microsoft.powershell_profile.ps1":
		return true
	case "workflows", "actions":
		return parent == ".github"
	}
	return false
}

func isCredential(parent, name string) bool {
	switch name {
	case ".git", ".git-credentials", ".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass",
		".ssh", ".gnupg", "id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk",
		".aws", ".azure", ".kube", "kubeconfig", ".dockercfg", ".vault-token",
		".terraformrc", "credentials.tfrc.json", "application_default_credentials.json":
		return true
	case "config.json":
		return parent == ".docker"
	case "config.acl":
		return parent == ".a3s"
	case "gcloud", "gh":
		return parent == ".config"
	case "credentials", "credentials.toml":
		return parent == ".cargo" || parent == ".gem"
	}
	switch extension := path.Ext(name); {
	case strings.HasPrefix(name, ".env"):
		return !isExample(name)
	case extension == ".pem": // most are certificates; a key inside one is redacted
		return strings.Contains(name, "key") || strings.Contains(name, "priv")
	case isKeyStore(extension):
		return true
	}
	return strings.HasPrefix(name, "gha-creds-") || strings.HasPrefix(name, "gha-kubeconfig-")
}

func isKeyStore(extension string) bool {
	switch extension {
	case ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".tfstate":
		return true
	}
	return false
}

func isExample(name string) bool {
	switch name[strings.LastIndexAny(name, ".-_")+1:] {
	case "example", "sample", "template", "tmpl", "dist":
		return true
	}
	return false
}
