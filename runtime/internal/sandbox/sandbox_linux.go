package sandbox

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// No right includes execution, which the library's own RODirs and RWDirs grant.
const (
	readFile  = kernel.AccessFSReadFile
	readTree  = readFile | kernel.AccessFSReadDir
	writeTree = readTree | kernel.AccessFSWriteFile | kernel.AccessFSTruncate |
		kernel.AccessFSMakeReg | kernel.AccessFSMakeDir | kernel.AccessFSRemoveFile | kernel.AccessFSRemoveDir
)

const (
	networkABI = 4 // Linux 6.7
	dnsPort    = 53
)

// resolverFiles are read again whenever Go looks a name up.
var resolverFiles = []string{"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}

// abi returns the kernel's Landlock version, or 0. It decides what is reported,
// because the library's best effort also succeeds when it enforces nothing.
func abi() int {
	version, err := kernel.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// Available returns the confinement that [Confine] would give.
func Available() string {
	if abi() == 0 {
		return None
	}
	return Landlock
}

// Gaps returns what [Landlock] leaves open on this kernel.
func Gaps() []string {
	if version := abi(); version > 0 && version < networkABI {
		return []string{"TCP ports (limited from Linux 6.7)"}
	}
	return nil
}

// Confine applies rules to every thread of this process, for good, and returns
// the kind of confinement that now holds.
func Confine(rules Rules) (string, error) {
	if Available() == None {
		return None, nil
	}
	port, err := prepareNetwork(rules.Endpoint)
	if err != nil {
		return None, err
	}
	grants := []landlock.Rule{
		landlock.ConnectTCP(port),
		landlock.ConnectTCP(dnsPort), // for answers too long for UDP
		landlock.PathAccess(readFile, resolverFiles...).IgnoreIfMissing(),
	}
	for _, path := range rules.Read {
		access := landlock.AccessFSSet(readTree)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			access = readFile
		}
		grants = append(grants, landlock.PathAccess(access, path).IgnoreIfMissing())
	}
	for _, path := range rules.Write {
		grants = append(grants, landlock.PathAccess(writeTree, path))
	}
	// V9 is the newest version that leaves UDP, and so DNS, alone.
	if err := landlock.V9.BestEffort().Restrict(grants...); err != nil {
		return None, fmt.Errorf("confining the process with Landlock: %w", err)
	}
	return Landlock, nil
}

// prepareNetwork returns the port that requests for endpoint connect to, and
// loads the certificates that they need while those can still be read.
func prepareNetwork(endpoint string) (uint16, error) {
	target, err := url.Parse(endpoint)
	if err != nil {
		return 0, err
	}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: target})
	if err != nil {
		return 0, err
	}
	first := cmp.Or(proxy, target)
	if target.Scheme == "https" || first.Scheme == "https" {
		_, _ = x509.SystemCertPool() // cached; the request reports a failure
	}
	schemePorts := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	port, err := net.LookupPort("tcp", cmp.Or(first.Port(), schemePorts[first.Scheme]))
	return uint16(port), err
}
