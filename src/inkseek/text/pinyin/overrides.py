"""Words that pypinyin's data lacks or misreads. They are folded, and `/` separates two readings."""

WORDS = {
    # 重 as "again"
    **{
        f"重{character}": f"chong {syllable}"
        for character, syllable in {
            "构": "gou", "启": "qi", "装": "zhuang", "置": "zhi", "试": "shi", "写": "xie", "连": "lian",
            "传": "chuan", "绘": "hui", "排": "pai", "放": "fang", "做": "zuo", "读": "du", "学": "xue",
            "拍": "pai", "设": "she", "发": "fa", "制": "zhi", "塑": "su", "返": "fan", "名": "ming",
        }.items()
    },
    "重定向": "chong ding xiang",
    "重命名": "chong ming ming",
    "重载": "chong/zhong zai",
    "重用": "chong/zhong yong",
    "重入": "chong ru",
    "去重": "qu chong",
    "查重": "cha chong",
    # 调 as "adjust"
    "调参": "tiao can",
    "调优": "tiao you",
    "调试": "tiao shi",
    "调色": "tiao se",
    "微调": "wei tiao",
    "联调": "lian tiao",
    "调用": "diao yong",
    "回调": "hui diao/tiao",
    # 行 as "line"
    "命令行": "ming ling hang",
    "换行": "huan hang",
    "行号": "hang hao",
    "行数": "hang shu",
    "行高": "hang gao",
    "行内": "hang nei",
    "多行": "duo hang",
    "单行": "dan hang/xing",
    "一行": "yi hang/xing",
    # 长 as "long"
    "长连接": "chang lian jie",
    "长按": "chang an",
    "长尾": "chang wei",
    "长文": "chang wen",
    "时长": "shi chang",
    "步长": "bu chang",
    "长大": "zhang da",
    # 著 and 乾, which fold to 着 and 干
    "着名": "zhu ming",
    "着作": "zhu zuo",
    "显着": "xian zhu",
    "名着": "ming zhu",
    "原着": "yuan zhu",
    "专着": "zhuan zhu",
    "干隆": "qian long",
    "干坤": "qian kun",
    # others
    "弹窗": "tan chuang",
    "弹幕": "dan mu",
    "模板": "mu/mo ban",
    "阻塞": "zu se/sai",
    "角色": "jue/jiao se",
    "朝阳": "chao/zhao yang",
    "都会": "dou/du hui",
    "还原": "huan yuan",
    "粘贴": "zhan/nian tie",
    "六安": "lu/liu an",
    "台州": "tai zhou",
    "东莞": "dong guan",
}  # fmt: skip

# Characters whose everyday readings the data orders or omits otherwise than people type them.
CHARACTERS = {
    "长": "chang/zhang",
    "谁": "shui/shei",
    "这": "zhe/zhei",
    "嗯": "en/ng",
    "地": "di/de",
    "得": "de/dei",
    "那": "na/nei",
}
