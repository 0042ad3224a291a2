package envtest_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/test/manager"
)

func operatorAccount() object {
	return objectNamed("v1", "ServiceAccount", operatorNamespace+"/"+operatorName)
}

func operatorDeployment() object {
	return objectNamed("apps/v1", "Deployment", operatorNamespace+"/"+operatorName)
}

// releaseOperator installs or upgrades the chart, and runs the manager as its pod would: with the Deployment's flags
// and its ServiceAccount's token. No pod would be admitted if the API server had a warning about Pod Security.
func (h helmCLI) releaseOperator(chart, values string) replicaPorts {
	GinkgoHelper()
	stopChartOperator()
	Expect(h.run(operatorNamespace, "upgrade", "--install", "operator", chart, "--reset-values", "--values", fileHolding(values))).
		NotTo(ContainSubstring("PodSecurity"))

	var deployed appsv1.Deployment
	Expect(cluster.Get(ctx, client.ObjectKeyFromObject(operatorDeployment().manifest), &deployed)).To(Succeed())
	flags := deployed.Spec.Template.Spec.Containers[0].Args
	for i, flag := range flags {
		flags[i] = strings.ReplaceAll(flag, "$(POD_NAMESPACE)", operatorNamespace)
	}
	config := must(clientcmd.LoadFromFile(cluster.kubeconfig))
	for name := range config.AuthInfos {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: issueToken(operatorAccount())}
	}
	ports := newReplicaPorts()
	cluster.operator = must(manager.Start(managerBinary, must(clientcmd.Write(*config)), cluster.log, slices.Concat(flags, ports.flags())...))
	return ports
}

func stopChartOperator() {
	if cluster.operator != nil {
		cluster.operator.Stop()
		cluster.operator = nil
	}
}

func clientOfUser(user string) client.Client {
	GinkgoHelper()
	config := rest.CopyConfig(cluster.config)
	config.Impersonate.UserName = user
	return must(client.New(config, client.Options{Scheme: cluster.Scheme(), Mapper: cluster.RESTMapper()}))
}
